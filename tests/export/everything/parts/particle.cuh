#pragma once

namespace physics {

struct Particle {
  int tag;
  float v[2];
  Particle* next;
};

}  // namespace physics
