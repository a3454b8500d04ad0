"""The design track: the player chooses a source and a sensor, and gets a noisy reading."""
