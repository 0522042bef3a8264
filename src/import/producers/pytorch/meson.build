sources = files(
  'why-pytorch-autograd.c', 'why-pytorch-memory.c', 'why-pytorch-ranks.c', 'why-pytorch-waits.c',
  'why-pytorch.c',
)
