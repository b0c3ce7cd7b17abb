"""Running a stage: its folder, its processes, and model results that are kept."""
