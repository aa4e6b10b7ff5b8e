// SPDX-License-Identifier: MIT
/*
 * Two tracks. "host": from mapped host memory to the same, launch and wait included, beside NPP
 * between two copies; the limit is both copies at once. "device": within device memory, per launch
 * in a CUDA graph; the limit is the faster of a copy and a kernel that only moves the bytes.
 */
#ifdef HAVE_NPP
#include "gpu.h"

#include <error.h>
#include <string.h>

#define LAUNCHES_PER_GRAPH 32
#define CUDA(call) cuda_went_well(race, call, #call)

static struct camring_engine *host_engine, *device_engine;
static cudaStream_t stream, second_stream;
static cudaEvent_t started, finished;
static cudaGraphExec_t graphs[MAX_ENTRANTS];
static void *staging[2]; /* in device memory, by side */

static bool cuda_went_well(struct race *race, cudaError_t result, const char *call)
{
	return result == cudaSuccess ||
	       error_set(&race->error, 0, "%s: %s", call, cudaGetErrorString(result));
}

static void *host_alloc(size_t size)
{
	void *memory = NULL;

	camring_memory_alloc(host_engine, CAMRING_MEMORY_MAPPED, size, &memory, NULL);
	return memory;
}

static void host_free(void *memory)
{
	camring_memory_free(host_engine, CAMRING_MEMORY_MAPPED, memory);
}

static void *device_alloc(size_t size)
{
	void *memory;

	return cudaMalloc(&memory, size) == cudaSuccess ? memory : NULL;
}

static void device_free(void *memory)
{
	cudaFree(memory);
}

static void copy(void *to, const void *from, size_t size)
{
	cudaError_t result = cudaMemcpy(to, from, size, cudaMemcpyDefault);

	if (result != cudaSuccess || (result = cudaDeviceSynchronize()) != cudaSuccess)
		error(EXIT_FAILURE, 0, "cannot copy a frame: %s", cudaGetErrorString(result));
}

static bool upload(struct race *race, int slot, size_t size)
{
	return CUDA(cudaMemcpyAsync(staging[CAMRING_INPUT], race->buffers[CAMRING_INPUT][slot],
				    size, cudaMemcpyHostToDevice, stream));
}

static bool download(struct race *race, int slot, cudaStream_t on)
{
	return CUDA(cudaMemcpyAsync(race->buffers[CAMRING_OUTPUT][slot], staging[CAMRING_OUTPUT],
				    race->pictures[CAMRING_OUTPUT].size, cudaMemcpyDeviceToHost,
				    on));
}

static bool run_both_copies(struct race *race, [[maybe_unused]] const struct entrant *entrant,
			    int slot)
{
	return download(race, slot, second_stream) && upload(race, slot, race->read_bytes) &&
	       CUDA(cudaStreamSynchronize(stream)) && CUDA(cudaStreamSynchronize(second_stream));
}

static bool run_npp_between_copies(struct race *race, const struct entrant *entrant, int slot)
{
	struct camring_image images[2];

	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++)
		images[side] = camring_image_at(&race->pictures[side], staging[side]);
	return upload(race, slot, race->pictures[CAMRING_INPUT].size) &&
	       npp_run(race, entrant->data, &images[CAMRING_INPUT], &images[CAMRING_OUTPUT]) &&
	       download(race, slot, stream) && CUDA(cudaStreamSynchronize(stream));
}

static void enter_npp(struct race *race, bool (*run)(struct race *, const struct entrant *, int))
{
	const struct npp_call *call = npp_prepare(race);

	if (call)
		race_enter(race, (struct entrant){ "NPP", ROLE_PEER, run, call,
						   .unchecked = npp_is_unchecked(call) });
}

/* A kernel gets less from the link than two copies do when both directions are busy. */
static struct target host_target(const struct race *race)
{
	double balance = (double)race->read_bytes / race->pictures[CAMRING_OUTPUT].size;

	if (race->row->operation)
		return (struct target){ .of_peer = 1 };
	return (struct target){ .of_limit = balance > 0.74 && balance < 1.35 ? 1.25 : 1.15 };
}

static bool host_enter(struct race *race)
{
	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++)
		if (!CUDA(cudaMalloc(&staging[side], race->pictures[side].size)))
			return false;
	if (!race_enter_camring(race, "host", host_engine, host_target(race)))
		return false;
	enter_npp(race, run_npp_between_copies);
	race_enter(race, (struct entrant){ "both copies", ROLE_LIMIT, run_both_copies });
	return true;
}

static void host_leave([[maybe_unused]] struct race *race)
{
	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++)
		cudaFree(CAMRING_MOVE(staging[side]));
}

static bool run_npp(struct race *race, const struct entrant *entrant, int slot)
{
	struct camring_image input = race_image(race, CAMRING_INPUT, slot);
	struct camring_image output = race_image(race, CAMRING_OUTPUT, slot);

	return npp_run(race, entrant->data, &input, &output);
}

static bool run_move_bytes(struct race *race, [[maybe_unused]] const struct entrant *entrant,
			   int slot)
{
	return CUDA(move_bytes(race->buffers[CAMRING_OUTPUT][slot],
			       race->pictures[CAMRING_OUTPUT].size,
			       race->buffers[CAMRING_INPUT][slot], race->read_bytes, stream));
}

/* As much traffic as the conversion, between two slots of the larger side: inputs are all alike. */
static bool run_device_copy(struct race *race, [[maybe_unused]] const struct entrant *entrant,
			    int slot)
{
	size_t written = race->pictures[CAMRING_OUTPUT].size;
	void *const *buffers =
		race->buffers[written > race->read_bytes ? CAMRING_OUTPUT : CAMRING_INPUT];

	return CUDA(cudaMemcpyAsync(buffers[slot], buffers[(slot + race->slots / 2) % race->slots],
				    (written + race->read_bytes) / 2, cudaMemcpyDeviceToDevice,
				    stream));
}

static bool device_enter(struct race *race)
{
	static const double of_npp[ROW_KINDS] = {
		[ROW_YUV] = 0.5,     [ROW_BILINEAR] = 0.5, [ROW_DEVELOP] = 1.5,
		[ROW_TENSOR] = 0.25, [ROW_OTHER] = 1,
	};

	if (!race_enter_camring(race, "device", device_engine,
				(struct target){ of_npp[race->row->kind] }))
		return false;
	enter_npp(race, run_npp);
	race_enter(race, (struct entrant){ "moving kernel", ROLE_LIMIT, run_move_bytes });
	race_enter(race, (struct entrant){ "device copy", ROLE_LIMIT, run_device_copy });
	return true;
}

static int graph_launches(const struct race *race)
{
	return ROUND_UP(LAUNCHES_PER_GRAPH, race->slots);
}

/* A first run, outside the capture, lets the entrant load its code and allocate. */
static bool capture(struct race *race, const struct entrant *entrant, cudaGraphExec_t *exec)
{
	cudaGraph_t graph = NULL;

	if (!entrant->run(race, entrant, 0) || !CUDA(cudaStreamSynchronize(stream)) ||
	    !CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)))
		return false;

	bool fine = true;

	for (int i = 0; fine && i < graph_launches(race); i++)
		fine = entrant->run(race, entrant, i % race->slots);

	cudaError_t ending_the_capture = cudaStreamEndCapture(stream, &graph);

	fine = fine && CUDA(ending_the_capture) &&
	       CUDA(cudaGraphInstantiateWithFlags(exec, graph, 0));
	if (graph)
		cudaGraphDestroy(graph);
	return fine;
}

/* The first launch keeps the GPU busy while the second is queued, so that no wait is timed. */
static double device_lap(struct race *race, size_t entrant)
{
	float elapsed_ms = 0;
	bool fine =
		(graphs[entrant] || capture(race, &race->entrants[entrant], &graphs[entrant])) &&
		CUDA(cudaGraphLaunch(graphs[entrant], stream)) &&
		CUDA(cudaEventRecord(started, stream)) &&
		CUDA(cudaGraphLaunch(graphs[entrant], stream)) &&
		CUDA(cudaEventRecord(finished, stream)) && CUDA(cudaEventSynchronize(finished)) &&
		CUDA(cudaEventElapsedTime(&elapsed_ms, started, finished));

	return fine ? 1000.0 * elapsed_ms / graph_launches(race) : -1;
}

static void device_leave([[maybe_unused]] struct race *race)
{
	for (int i = 0; i < MAX_ENTRANTS; i++)
		if (graphs[i])
			cudaGraphExecDestroy(CAMRING_MOVE(graphs[i]));
	cudaGetLastError(); /* a failed capture is not the next race's fault */
}

const struct track *const *bench_start(void)
{
	static const struct track host = { "host", host_alloc, host_free, copy,
					   0,	   host_enter, NULL,	  host_leave };
	static struct track device = { "device", device_alloc, device_free, copy,
				       0,	 device_enter, device_lap,  device_leave };
	static const struct track *const tracks[] = { &host, &device, NULL };
	struct camring_error failure;
	struct cudaDeviceProp properties;

	if (camring_engine_new(CAMRING_BACKEND_CUDA, 1, &host_engine, &failure) < 0 ||
	    camring_engine_new(CAMRING_BACKEND_CUDA, 1, &device_engine, &failure) < 0) {
		printf("The GPU benchmark is skipped: %s\n", failure.text);
		exit(EXIT_SUCCESS);
	}
	if (cudaGetDeviceProperties(&properties, 0) ||
	    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) ||
	    cudaStreamCreateWithFlags(&second_stream, cudaStreamNonBlocking) ||
	    cudaEventCreate(&started) || cudaEventCreate(&finished) ||
	    camring_engine_use_stream(device_engine, stream) < 0)
		error(EXIT_FAILURE, 0, "cannot start CUDA: %s",
		      cudaGetErrorString(cudaGetLastError()));
	device.rotated_bytes = 3 * (size_t)properties.l2CacheSize;
	printf("%s; %d MiB of L2 cache\n", camring_engine_describe(host_engine),
	       properties.l2CacheSize >> 20);
	npp_start(stream, &properties);
	return tracks;
}
#endif
