__global__ void branches(int* out, int width, int trips, int uneven) {
  int t = threadIdx.x;
  int x = 0;
  if (t / width % 2 == 0) {
    x = 1;
  } else {
    x = 2;
    if (t % 4 == 3)
      x = 3;
  }
  out[t] = x;
  __syncthreads();
  for (int k = 0; k < trips + uneven * t; ++k)
    x += k;
  out[t] = x;
}
