"""Other people's agents: an object in this process, and programs and named code in their own."""
