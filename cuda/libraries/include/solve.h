/* LeetGPU's starters include this, which there only declares their launcher. */
