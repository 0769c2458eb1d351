"""Playing many games between entrants: in which order, in which process, and whose faults."""
