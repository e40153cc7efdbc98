"""The Discord app. It turns commands and presses into calls of other features, and their state into messages.

It has no rule of play of its own. An interaction goes from `views` through `answering` to `commands`.
`posting` keeps the channel's messages right, in the words of `messages`. `connecting` sets it all up.
"""
