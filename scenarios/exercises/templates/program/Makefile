NVCC = nvcc
NVCCFLAGS = -O2

scale: main.cu
	$(NVCC) $(NVCCFLAGS) -o $@ main.cu

clean:
	rm -f scale
