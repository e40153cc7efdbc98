import django_filters as filters

from ratings.models import team_mode_choices


class WaveFilter(filters.FilterSet):
    wave_id = filters.CharFilter("external_id", "icontains", label="Wave id")
    mode = filters.ChoiceFilter(label="Mode", choices=team_mode_choices)
