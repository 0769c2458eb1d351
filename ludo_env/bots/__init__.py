"""The one door to an agent; leagues; the learner against bots."""
