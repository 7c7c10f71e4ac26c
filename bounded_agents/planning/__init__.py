"""The planner.

`backup` holds the equation, `softmax` the choice and `settings` the agent's side of both. The
beliefs that they work on come from one of two engines, `bandit` and `pomdp`, which share the
`interface`. `engines` picks between them, and nothing else does.
"""
