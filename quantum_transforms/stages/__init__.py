"""The plain function under each transform.

These run in Beam's process, and leave all that can crash, hang or take long to the workers.
"""
