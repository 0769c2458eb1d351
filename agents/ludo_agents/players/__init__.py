"""The agents, and the way from a name to one."""
