from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# These notebooks are a student's files, which test_released.py opens; nbval must not run them.
collect_ignore = ["exercises/released"]
