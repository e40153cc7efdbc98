from django.apps import apps


def stored_rows(*app_labels):
    """Every value in these apps' tables, by model."""
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values_list())
        for label in app_labels
        for model in apps.get_app_config(label).get_models(include_auto_created=True)
    }
