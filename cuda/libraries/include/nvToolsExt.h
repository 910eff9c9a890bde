/* Where NVTX had this header before CUDA 13. */
#include <nvtx3/nvToolsExt.h>
