# Builds the CUDA library. Maven calls `make install`. `make ARCHS=90` builds for one card, and
# `make CUDA=portable` builds with toolchain.yml in place of the nvcc on PATH.
#
# Architectures joined by + are assembled from the PTX of the first, which saves the front end's
# time for the others. The library also holds the last group's PTX, for newer cards.
MAKEFLAGS += -j$(shell nproc)

ifeq ($(CUDA),portable)
DEFAULT_ARCHS := 70+75 80 90+100+120
PREFIX := target/toolchain
TOOLCHAIN := $(PREFIX)/gcc.specs
HOST_COMPILER := $(PREFIX)/bin/x86_64-conda-linux-gnu-g++
NVCC := $(PREFIX)/bin/nvcc -ccbin=$(HOST_COMPILER) -Wno-deprecated-gpu-targets
# nvcc makes the names of local symbols from a random number and the source's absolute path.
REPRODUCIBLE = --frandom-seed=$< -Xcudafe=--orig_src_path_name=$< -Xcicc=--orig_src_path_name=$<
LINK_FLAGS := -Xcompiler=-specs=$(TOOLCHAIN)
FOLDER := target/portable
else
DEFAULT_ARCHS := 75 80 90
NVCC := nvcc
FOLDER := target
endif

override ARCHS := $(or $(strip $(ARCHS)),$(DEFAULT_ARCHS))
empty :=
cards = $(subst +, ,$(1))
ptx = compute_$(firstword $(call cards,$(1)))
BUILD := $(FOLDER)/sm_$(subst $(empty) $(empty),_,$(ARCHS))
NEWEST := $(call ptx,$(lastword $(ARCHS)))
GENCODE := $(foreach group,$(ARCHS),$(foreach card,$(call cards,$(group)), \
	-gencode=arch=$(call ptx,$(group)),code=sm_$(card))) -gencode=arch=$(NEWEST),code=$(NEWEST)
NVCC_FLAGS := -std=c++17 -O3 $(GENCODE) -Iinclude -Isrc -Werror=all-warnings \
	-Xfatbin=-compress-all -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Werror

SOURCES := $(sort $(shell find src -name '*.cu'))
OBJECTS := $(SOURCES:src/%.cu=$(BUILD)/%.o)
LIBRARY := $(BUILD)/libgpuscan.so

# This takes by far the longest to compile, so it starts first.
SLOWEST := $(BUILD)/window/aggregate.o

# The CUDA and C++ runtimes are linked in and hidden, so a host needs only a driver, and another
# CUDA library in the same JVM cannot clash with ours.
$(LIBRARY): $(SLOWEST) $(OBJECTS) exports.map
	$(NVCC) -shared $(GENCODE) $(LINK_FLAGS) --no-device-link -cudart=static \
		-Xcompiler=-static-libstdc++,-static-libgcc \
		-Xlinker=--exclude-libs,ALL,--strip-all,--version-script=exports.map -o $@ $(OBJECTS)

# Window results have the CPU engine's bits, and Java never fuses a multiplication with an addition.
$(BUILD)/window/%.o: NVCC_FLAGS += --fmad=false
$(BUILD)/runtime/%.o: NVCC_FLAGS += -DGS_ARCHS='"$(addprefix sm_,$(call cards,$(ARCHS)))"'

$(BUILD)/%.o: src/%.cu Makefile $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(NVCC) $(NVCC_FLAGS) $(REPRODUCIBLE) -MMD -MP -c -o $@ $<

# conda-forge's specs give every library an RPATH into the toolchain. GCC's built-in ones do not.
$(TOOLCHAIN): toolchain.yml
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(PREFIX)" --file $<
	$(HOST_COMPILER) -dumpspecs >$@

# For tests: the Parquet decoders on the host, as a library and under a fuzzer. They need no CUDA.
HOST_CXX := $(CXX) -std=c++17 -Iinclude -Isrc -Wall -Werror
HOST_DECODERS := test/host_decoders.cpp $(wildcard src/parquet/*.h include/gpuscan/*.h)

target/host/libdecoders.so: $(HOST_DECODERS)
	@mkdir -p $(@D)
	$(HOST_CXX) -O2 -shared -fPIC -o $@.$$$$ $< && mv $@.$$$$ $@

target/host/fuzz_decoders: test/fuzz_decoders.cpp $(HOST_DECODERS)
	@mkdir -p $(@D)
	$(HOST_CXX) -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -o $@ $(filter %.cpp,$^)

SEED ?= 1
ROUNDS ?= 20000
fuzz: target/host/fuzz_decoders
	$< $(SEED) $(ROUNDS)

.DELETE_ON_ERROR:
.PHONY: install fuzz
install: $(LIBRARY)
	install -D $< target/classes/linux-x86-64/libgpuscan.so

-include $(OBJECTS:.o=.d)
