# Fronts on the CMake presets. CMAKE_FLAGS goes to the configuration, BENCH_FLAGS to the benchmarks.

TOOLS := $(CURDIR)/build/tools
HAS_GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo ON || echo OFF)
HAS_CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
JOBS := $(shell nproc)

# Tools that scripts/conda-tools has installed are used; without them the builds look elsewhere.
export CMAKE_PROGRAM_PATH := $(TOOLS)/opencl/bin:$(CMAKE_PROGRAM_PATH)
ifneq ($(wildcard $(TOOLS)/opencl/installed),)
export OCL_ICD_VENDORS ?= $(TOOLS)/opencl/etc/OpenCL/vendors
endif
WITH_OPENCV := -DKEENPOINT_OPENCV=$(TOOLS)/opencv

.PHONY: demo test test-arm test-address test-thread fuzz bench wheel deb lint format clean

demo:
	@scripts/system-packages build tool
	cmake --preset demo -DKEENPOINT_CUDA=$(HAS_GPU) $(CMAKE_FLAGS)
	cmake --build --preset demo --parallel $(JOBS)
	@scripts/demo build/demo/bin/keenpoint

test:
	@scripts/system-packages build tool test python $(if $(wildcard $(TOOLS)/opencv/installed),,opencv)
	@scripts/python-tools test
	cmake --preset test "$(WITH_OPENCV)" $(CMAKE_FLAGS)
	cmake --build --preset test --parallel $(JOBS)
	ctest --preset test --parallel $(JOBS)

test-arm:
	@scripts/system-packages build test arm
	@scripts/conda-tools arm
	@scripts/arm-libraries
	cmake --preset arm $(CMAKE_FLAGS)
	cmake --build --preset arm --parallel $(JOBS)
	scripts/arm-tests

# A sanitizer has an allocator of its own, and needs more memory and time than the caps allow.
UNSANITIZED := Limits.*:*MemoryStaysFlat*
test-thread: UNSANITIZED := $(UNSANITIZED):*Forked*
test-address test-thread: test-%:
	@scripts/system-packages build test
	cmake --preset $* $(CMAKE_FLAGS)
	cmake --build --preset $* --parallel $(JOBS)
	KEENPOINT_TEST_DEVICES=cpu KEENPOINT_TEST_SIZES=$${KEENPOINT_TEST_SIZES:-few} \
	  ASAN_OPTIONS=allocator_may_return_null=1 TSAN_OPTIONS=allocator_may_return_null=1 \
	  build/$*/bin/keenpoint_tests --gtest_brief=1 --gtest_filter='-$(UNSANITIZED)'

FUZZ_SECONDS := 300
fuzz:
	@scripts/system-packages build test fuzz
	cmake --preset fuzz $(CMAKE_FLAGS)
	cmake --build --preset fuzz --parallel $(JOBS)
	cd build/fuzz && bin/keenpoint_weights_fuzzer -max_total_time=$(FUZZ_SECONDS) corpus

bench:
	@scripts/system-packages build bench python $(if $(HAS_CONDA),,opencv)
	@scripts/python-tools test peers
	@$(if $(HAS_CONDA),scripts/conda-tools opencv,echo "Without micromamba or conda the peer is an OpenCV that lacks IPP.")
	cmake --preset bench "$(WITH_OPENCV)" -DKEENPOINT_CUDA=$(HAS_GPU) $(CMAKE_FLAGS)
	cmake --build --preset bench --parallel $(JOBS)
	set -e; for bench in build/bench/bin/keenpoint_bench_*; do $$bench $(BENCH_FLAGS); done
	PYTHONPATH=build/bench/python $(TOOLS)/python/bin/python bench/python_bench.py
	PYTHONPATH=build/bench/python $(TOOLS)/python/bin/python bench/gpu_peers_bench.py
	PYTHONPATH=build/bench/python $(TOOLS)/python/bin/python bench/superpoint_bench.py

# Both go to dist/. The wheel is built in the tests' environment, so that ccache knows its sources.
WHEEL_ARCHITECTURES := all
wheel:
	@scripts/system-packages build python
	@scripts/python-tools test package
	rm -rf build/wheel/raw
	CMAKE_ARGS="$(CMAKE_FLAGS)" $(TOOLS)/python/bin/pip wheel . --no-deps --no-build-isolation \
	  --wheel-dir build/wheel/raw -C build-dir=build/wheel \
	  -C cmake.define.KEENPOINT_CUDA_ARCHITECTURES=$(WHEEL_ARCHITECTURES)
	PATH="$(TOOLS)/python/bin:$$PATH" auditwheel repair --wheel-dir dist build/wheel/raw/*.whl

deb:
	@scripts/system-packages build tool package
	cmake --preset release $(CMAKE_FLAGS)
	cmake --build --preset release --parallel $(JOBS)
	cpack --config build/release/CPackConfig.cmake
	mkdir -p dist && cp build/release/*.deb dist

lint:
	@scripts/system-packages build tool test bench python opencl hip lint
	@scripts/python-tools test datasets lint
	cmake --preset lint "$(WITH_OPENCV)" $(CMAKE_FLAGS)
	scripts/lint

format:
	@scripts/system-packages python lint
	@scripts/python-tools lint
	scripts/lint --format

clean:
	rm -rf build demo dist
