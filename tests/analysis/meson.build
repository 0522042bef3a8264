# These two cross several folders of src/analysis.
programs = ['depth', 'why']
