find_package(hwy REQUIRED)
warpchalk_test(isa warpchalk_test_support hwy::hwy)
