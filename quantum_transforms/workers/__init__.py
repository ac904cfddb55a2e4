"""Worker processes, so that a framework that crashes or hangs takes nothing else with it.

They also give a local run all its cores, through pipes and with no listening port.
"""
