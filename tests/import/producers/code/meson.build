programs = ['code-rules']
