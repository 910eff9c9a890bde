find_package(hwy REQUIRED)
warpchalk_test(isa sim_origin warpchalk_test_support hwy::hwy)
