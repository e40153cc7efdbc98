import django_filters as filters

from ratings.core.records import TEAM_MODES


class WaveFilter(filters.FilterSet):
    wave_id = filters.CharFilter("external_id", "icontains", label="Wave id")
    mode = filters.ChoiceFilter(
        label="Mode", choices=[(mode.value, mode.label) for mode in sorted(TEAM_MODES)]
    )
