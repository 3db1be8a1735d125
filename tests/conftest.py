from hypothesis import HealthCheck, Phase, settings

# No shrinking: an example can run the whole program, and shrinking one would take many minutes.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
)
settings.load_profile("seeded")
