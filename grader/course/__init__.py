"""What a course is made of: settings, data sets, rubrics and the built key."""
