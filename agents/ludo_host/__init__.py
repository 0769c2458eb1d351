"""Calling a user's Python code: in a process of its own, the host, or for an object in theirs.

This is a package apart so that a host imports little. It starts in a fraction of the time that
`ludo_agents` takes, and the agent's folder may hold modules of any name, even a `ludo_env.py`.
"""
