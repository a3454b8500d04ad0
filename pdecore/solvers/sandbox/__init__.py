"""Run untrusted candidates. docs/solver-sandbox.md says what is guaranteed.

    outside     runner -> staging, process, bubblewrap, outcome
    inside      warden -> confinement -> jobs -> adapter -> the candidate
    both        task

Only the modules that `warden` imports are visible inside.
"""
