warpchalk_test(ptx warpchalk_compile)
