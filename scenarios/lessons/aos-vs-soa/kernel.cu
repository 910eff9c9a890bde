struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

__global__ void weigh_structs(
    const Particle* p, float* out) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  out[i] = p[i].mass * 9.8f;
}

__global__ void weigh_arrays(
    const float* mass, float* out) {
  int i = blockIdx.x * blockDim.x
        + threadIdx.x;
  out[i] = mass[i] * 9.8f;
}
