"""Plotly's script, without the kinds of chart that the site never draws.

Plotly's Python package has only the whole script, and three quarters of that is maps, 3D and the like.
The script is a row of modules, each written after those that it needs:

    the core, with lines and points | bars | every other kind | a last module, which registers the kinds

So the other kinds can be cut out in one piece.
"""

import re
from importlib.resources import files

# The names are minified, and differ in each version. With plain ones, the last module reads:
#     var main=wrap((a,b)=>{var lib=core();lib.register([bars(),boxes()]);b.exports=lib});return main();
_LAST_MODULE = re.compile(
    rb"var [\w$]+=[\w$]+\(\([\w$,]+\)=>\{var [\w$]+=[\w$]+\(\);[\w$]+\.register\("
    rb"\[(?P<bars>[\w$]+)\(\)(?P<others>(?:,[\w$]+\(\))+)\]\);[\w$]+\.exports=[\w$]+\}\);return [\w$]+\(\);"
)
# The kind's own module, and then the one that passes it on to be registered.
_END_OF_THE_BARS = re.compile(
    rb'moduleType:"trace",name:"bar",[^;]+;'
    rb'var (?P<bars>[\w$]+)=[\w$]+\(\([\w$,]+\)=>\{"use strict";[\w$]+\.exports=[\w$]+\(\)\}\);'
)


def plotly_script() -> bytes:
    return with_only_lines_and_bars((files("plotly") / "package_data" / "plotly.min.js").read_bytes())


def with_only_lines_and_bars(script: bytes) -> bytes:
    """A script that is laid out in any other way is returned whole. That is slower, and draws the same."""
    kept, last = _END_OF_THE_BARS.search(script), _LAST_MODULE.search(script)
    if kept is None or last is None or kept["bars"] != last["bars"]:
        return script
    return script[: kept.end()] + script[last.start() : last.start("others")] + script[last.end("others") :]
