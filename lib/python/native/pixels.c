// SPDX-License-Identifier: MIT
#include "python/native/pixels.h"

#include <sys/mman.h>

#include "common/macros.h"
#include "python/native/gpu.h"
#include "reader/handle.h"

#define ALIGNMENT 256 /* as DLPack asks */

static LIST_HEAD(, pixels) all;

static struct pixels *pixels_alloc(size_t size, int device)
{
	struct pixels *self = (struct pixels *)PyType_GenericAlloc(&pixels_type, 0);

	if (self) {
		self->size = size;
		self->cuda.device = device;
		LIST_INSERT_HEAD(&all, self, entry);
	}
	return self;
}

static void pixels_dealloc(PyObject *object)
{
	struct pixels *self = (struct pixels *)object;

	LIST_REMOVE(self, entry);
	if (self->snapshot)
		munmap(self->snapshot, self->size);
	if (self->place == PLACE_HEAP)
		free(self->data);
	else if (self->place != PLACE_SLOT)
		munmap(self->data, self->size);
	if (self->owns_cuda)
		gpu_free(self->cuda.device, (void *)self->cuda.data);
	if (self->held)
		member_release(self->member, self->held,
			       self->cuda.data ? self->cuda.device : NO_GPU);
	if (self->member)
		Py_DECREF(self->member->reader);
	Py_XDECREF(self->original);
	Py_TYPE(self)->tp_free(self);
}

static void *allocate(size_t size)
{
	void *memory;

	return posix_memalign(&memory, ALIGNMENT, size) == 0 ? memory : PyErr_NoMemory();
}

static bool locate_slot(struct pixels *self)
{
	struct camring_cuda cuda;
	PyThreadState *thread = PyEval_SaveThread();
	int err = camring_frame_cuda(self->member->ring, self->held, &cuda);

	PyEval_RestoreThread(thread);
	if (err < 0)
		return raise_errno(err, camring_last_error());
	self->cuda = cuda;
	return true;
}

/* Here and in reach_host(), another thread may get there first while we copy. */
static bool reach_gpu(struct pixels *self)
{
	if (self->cuda.data)
		return true;
	if (self->held)
		return locate_slot(self);
	if (!self->data)
		return PyErr_Format(PyExc_RuntimeError,
				    "a frame on the GPU does not survive a fork; read a new one in "
				    "a process that multiprocessing has spawned");

	void *uploaded = gpu_duplicate(self->cuda.device, self->data, self->size);

	if (uploaded && self->cuda.data) {
		gpu_free(self->cuda.device, uploaded);
	} else if (uploaded) {
		self->cuda.data = uploaded;
		self->cuda.path = CAMRING_CUDA_UPLOADED;
		self->owns_cuda = true;
	}
	return uploaded;
}

static bool reach_host(struct pixels *self)
{
	if (self->data)
		return true;

	void *data = reach_gpu(self) ? allocate(self->size) : NULL;
	bool downloaded =
		data && gpu_download(self->cuda.device, data, self->cuda.data, self->size);

	if (downloaded && !self->data)
		self->data = data;
	else
		free(data);
	return downloaded;
}

static struct pixels *copy_on_host(struct pixels *from)
{
	struct pixels *self = reach_host(from) ? pixels_alloc(from->size, from->cuda.device) : NULL;

	if (self && !(self->data = allocate(self->size)))
		Py_CLEAR(self);
	if (!self)
		return NULL;

	PyThreadState *thread = PyEval_SaveThread();

	memcpy(self->data, from->data, self->size);
	PyEval_RestoreThread(thread);
	return self;
}

static struct pixels *copy_on_gpu(struct pixels *from, [[maybe_unused]] PyObject *none)
{
	struct pixels *self = reach_gpu(from) ? pixels_alloc(from->size, from->cuda.device) : NULL;

	if (!self)
		return NULL;
	self->cuda.data = gpu_duplicate(from->cuda.device, from->cuda.data, from->size);
	self->cuda.path = CAMRING_CUDA_RESIDENT;
	self->owns_cuda = self->cuda.data;
	if (!self->owns_cuda)
		Py_CLEAR(self);
	return self;
}

struct pixels *pixels_new(struct member *member, const struct camring_frame *held, bool copy)
{
	struct pixels *slot = pixels_alloc(held->size, (int)member->reader->options.cuda_device);

	if (!slot) {
		member_release(member, held, NO_GPU);
		return NULL;
	}
	Py_INCREF(member->reader);
	slot->member = member;
	slot->held = held;
	slot->data = (void *)held->data;
	slot->place = held->data ? PLACE_SLOT : PLACE_HEAP;
	if (!copy)
		return slot;

	struct pixels *self = held->data ? copy_on_host(slot) : copy_on_gpu(slot, NULL);

	slot->cuda.data = NULL; /* no kernel has seen it */
	Py_DECREF(slot);
	return self;
}

static struct pixels *map_privately(struct pixels *slot)
{
	uint32_t hold;
	const struct link *link = handle_find_link(slot->member->ring, slot->held, &hold);
	struct pixels *self = pixels_alloc(slot->size, slot->cuda.device);

	if (!self)
		return NULL;

	void *pages = mmap(NULL, slot->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, link->ring_fd,
			   (char *)slot->data - (const char *)link->view.header);

	if (pages == MAP_FAILED) {
		PyErr_SetFromErrno(PyExc_OSError);
		Py_DECREF(self);
		return NULL;
	}
	Py_INCREF(slot);
	self->original = slot;
	self->data = pages;
	self->place = PLACE_DRAFT;
	return self;
}

/* PyTorch knows no read-only tensors. In a private mapping a write copies just its own page. */
static PyObject *pixels_draft(struct pixels *self, [[maybe_unused]] PyObject *none)
{
	struct pixels *draft = self->place == PLACE_SLOT ? map_privately(self) : copy_on_host(self);

	if (draft)
		draft->writable = true;
	return (PyObject *)draft;
}

static PyObject *pixels_locate(struct pixels *self, [[maybe_unused]] PyObject *none)
{
	static const char *const paths[] = { [CAMRING_CUDA_MAPPED] = "mapped",
					     [CAMRING_CUDA_UPLOADED] = "uploaded",
					     [CAMRING_CUDA_RESIDENT] = "resident" };

	if (!reach_gpu(self))
		return NULL;
	return Py_BuildValue("Nis", PyLong_FromVoidPtr((void *)self->cuda.data), self->cuda.device,
			     paths[self->cuda.path]);
}

static bool is_in_a_ring(const struct pixels *self)
{
	return self->place == PLACE_SLOT || self->place == PLACE_DRAFT;
}

void pixels_before_fork(void)
{
	for (struct pixels *self = LIST_FIRST(&all); self; self = LIST_NEXT(self, entry)) {
		if (self->snapshot || !is_in_a_ring(self))
			continue;

		void *pages = mmap(NULL, self->size, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

		if (pages != MAP_FAILED)
			self->snapshot = memcpy(pages, self->data, self->size);
	}
}

void pixels_after_fork_in_parent(void)
{
	for (struct pixels *self = LIST_FIRST(&all); self; self = LIST_NEXT(self, entry)) {
		if (self->snapshot)
			munmap(self->snapshot, self->size);
		self->snapshot = NULL;
	}
}

void pixels_after_fork_in_child(void)
{
	for (struct pixels *self = LIST_FIRST(&all); self; self = LIST_NEXT(self, entry)) {
		self->held = NULL;
		self->cuda.data = NULL;
		self->owns_cuda = false;
		if (!is_in_a_ring(self))
			continue;
		if (!self->snapshot ||
		    mremap(self->snapshot, self->size, self->size, MREMAP_MAYMOVE | MREMAP_FIXED,
			   self->data) == MAP_FAILED)
			Py_FatalError("camring: no memory to copy the held frames for this child");
		self->snapshot = NULL;
		self->place = PLACE_PAGES;
	}
}

static int get_buffer(PyObject *object, Py_buffer *view, int flags)
{
	struct pixels *self = (struct pixels *)object;

	view->obj = NULL;
	if (!reach_host(self))
		return -1;
	return PyBuffer_FillInfo(view, object, self->data, self->size, !self->writable, flags);
}

static PyBufferProcs buffer = { get_buffer };

static PyMethodDef methods[] = {
	{ "draft", METHOD(pixels_draft), METH_NOARGS },
	{ "locate", METHOD(pixels_locate), METH_NOARGS },
	{ "copy_on_gpu", METHOD(copy_on_gpu), METH_NOARGS },
	{},
};

PyTypeObject pixels_type = {
	TYPE_HEAD,
	.tp_name = "camring._native.Pixels",
	.tp_basicsize = sizeof(struct pixels),
	.tp_flags = Py_TPFLAGS_DEFAULT,
	.tp_dealloc = pixels_dealloc,
	.tp_as_buffer = &buffer,
	.tp_methods = methods,
};
