warpchalk_test(device cuda_device)
