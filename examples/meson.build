example_game = executable('example-game',
  'clock.c', 'game.c', 'jobs.c', 'main.c', 'renderer.c', 'simulated-gpu.c',
  c_args: strict_args,
  dependencies: emit_dep,
)
