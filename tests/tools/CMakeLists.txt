find_package(Threads REQUIRED)
warpchalk_test(setup warpchalk_test_support Threads::Threads)
