struct Particle {
  float x, y, z, vx, vy, vz, mass;
};

__global__ void speeds(const Particle* p,
    const int* order, float* out) {
  int i = threadIdx.x;
  out[i] = p[order[i]].vx;
}
