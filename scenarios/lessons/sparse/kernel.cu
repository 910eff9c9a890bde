__global__ void dense(const int* A,
    const int* x, int* y, int width) {
  int r = threadIdx.x, sum = 0;
  for (int c = 0; c < width; c++)
    sum += A[r * width + c] * x[c];
  y[r] = sum;
}

// Compressed rows: a thread for each.
__global__ void csr(const int* start,
    const int* column, const int* value,
    const int* x, int* y) {
  int r = threadIdx.x, sum = 0;
  int end = start[r + 1];
  for (int k = start[r]; k < end; k++)
    sum += value[k] * x[column[k]];
  y[r] = sum;
}

// Padded rows: a thread for each.
__global__ void ell(const int* ell_col,
    const int* ell_val, const int* x,
    int* y, int rows, int longest) {
  int r = threadIdx.x, sum = 0;
  for (int k = 0; k < longest; k++) {
    int at = k * rows + r;
    sum += ell_val[at] * x[ell_col[at]];
  }
  y[r] = sum;
}

// Coordinates: a thread for each value.
__global__ void coo(const int* row_of,
    const int* column, const int* value,
    const int* x, int* y) {
  int k = threadIdx.x;
  int part = value[k] * x[column[k]];
  atomicAdd(&y[row_of[k]], part);
}
