import json

import plotly.graph_objects as go
from django.core.serializers.json import DjangoJSONEncoder

from elefrac_admin.web.charts import Chart


def checked_chart(description, figure):
    """Plotly must accept the figure as a page sends it, and find nothing in it to rewrite."""
    sent = json.loads(json.dumps(figure, cls=DjangoJSONEncoder, allow_nan=False))
    for trace in sent["data"]:
        assert trace["type"] in ("scatter", "bar"), f"plotly_script.py cuts out {trace['type']}"
    checked = go.Figure(sent["data"], sent["layout"] | {"template": {}}).to_dict()
    checked["layout"].pop("template", None)
    assert json.loads(json.dumps(checked)) == json.loads(json.dumps(figure, cls=DjangoJSONEncoder))
    return Chart(description, figure)
