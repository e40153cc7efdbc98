def time_pages() -> dict[str, str]:
    return {}
