#ifndef WEEBILL_WEEBILL_H_
#define WEEBILL_WEEBILL_H_

// The C API, which is the stable ABI: a program that was built against this
// header runs with any later library of the same SONAME. It is C99, and C++.
//
// Errors. A call that can fail returns a `weebill_status`, and leaves the text
// for `weebill_last_error`. A null or wrong argument is such an error. A call
// that returns something else gives 0 or null for it.
//
// Structs. One that starts with `struct_size` may gain fields at its end. Start
// it with its `_init` function, which sets the size and the defaults:
//
//   weebill_load_options options;
//   weebill_load_options_init(&options, sizeof options);
//
// A newer library gives defaults to the fields that a program does not know. An
// older one refuses a field that it does not know, unless that is zero. Other
// structs never change. Null options mean the defaults. Strings, arrays and
// options are copied unless a comment says otherwise.

// NOLINTBEGIN: the rules for C++ do not suit C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEEBILL_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors and logging -----------------------------------------------------

typedef int32_t weebill_status;
enum {
  WEEBILL_OK = 0,
  WEEBILL_INVALID_ARGUMENT = 1,    // A damaged model, a wrong input or option.
  WEEBILL_NOT_FOUND = 2,           // No such file, tensor or entry point.
  WEEBILL_UNSUPPORTED = 3,         // It needs something that Weebill lacks.
  WEEBILL_RESOURCE_EXHAUSTED = 4,  // Past a limit, or out of memory.
  WEEBILL_CANCELLED = 5,
  WEEBILL_TIMED_OUT = 6,
  WEEBILL_BUSY = 7,  // Another thread is using the executor.
  WEEBILL_INTERNAL = 8
};

// The library's release, such as "0.1.0".
WEEBILL_API const char* weebill_version(void);

// Why this thread's last failed call failed. Never null, and valid until its
// next failure. It may quote names from a model, which need not be UTF-8.
WEEBILL_API const char* weebill_last_error(void);
// Sets that text and returns `status`. It is how a custom operator fails.
WEEBILL_API weebill_status weebill_fail(weebill_status status,
                                        const char* message);

typedef int32_t weebill_log_level;
enum {
  WEEBILL_LOG_INFO = 0,    // What was chosen, such as the instruction set.
  WEEBILL_LOG_WARNING = 1  // It works, but more slowly than it could.
};

typedef void (*weebill_log_callback)(void* user_data, weebill_log_level level,
                                     const char* message);

// Sends the process's messages to `callback`, one at a time, on the thread that
// loads a model. Null, the default, is silence. Once this returns, the earlier
// callback is no longer in use. From any thread.
WEEBILL_API void weebill_set_log_callback(weebill_log_callback callback,
                                          void* user_data);

// ---- Tensors ----------------------------------------------------------------

typedef int32_t weebill_element_type;
enum {
  WEEBILL_FLOAT32 = 0,
  WEEBILL_FLOAT16 = 1,
  WEEBILL_FLOAT64 = 2,
  WEEBILL_INT8 = 3,
  WEEBILL_UINT8 = 4,
  WEEBILL_INT16 = 5,
  WEEBILL_UINT16 = 6,
  WEEBILL_INT32 = 7,
  WEEBILL_UINT32 = 8,
  WEEBILL_INT64 = 9,
  WEEBILL_UINT64 = 10,
  WEEBILL_BOOL = 11,
  WEEBILL_COMPLEX64 = 12
};

// NumPy's name, such as "float32", or else "unknown".
WEEBILL_API const char* weebill_element_type_name(weebill_element_type type);
WEEBILL_API size_t weebill_element_size(weebill_element_type type);

enum {
  WEEBILL_MAX_RANK = 8,
  WEEBILL_DYNAMIC = -1  // In place of an extent: any size.
};

typedef struct weebill_shape {
  int32_t rank;
  int64_t extents[WEEBILL_MAX_RANK];
} weebill_shape;

// 0 if an extent is negative, or the shape is too large.
WEEBILL_API int64_t weebill_shape_element_count(const weebill_shape* shape);

// A row-major tensor in memory that someone else owns. The memory must be
// aligned to the element, and may be longer than the shape needs.
typedef struct weebill_tensor {
  weebill_element_type type;
  weebill_shape shape;
  const void* data;
  size_t bytes;
} weebill_tensor;

// The order of the axes of a batch of images.
typedef int32_t weebill_image_layout;
enum { WEEBILL_NHWC = 0, WEEBILL_NCHW = 1 };

// Describes an input or an output. The library owns it.
typedef struct weebill_tensor_info {
  size_t struct_size;
  const void* internal;
  const char* name;  // Its name in the signature, if it has one.
  const char* tensor_name;
  weebill_element_type type;
  weebill_image_layout layout;  // Meaningful at rank 4.
  weebill_shape shape;          // With `WEEBILL_DYNAMIC` where a size may vary.
  // For each axis, such as "224" or "(h+1)/2", where division rounds down.
  const char* const* expressions;

  // real = scale * (stored - zero_point). Without scales, the tensor holds
  // plain numbers. With several, there is one for each index along
  // `quantization_axis`, or for each block of elements along the last axis.
  const float* scales;
  size_t scale_count;
  const int32_t* zero_points;
  size_t zero_point_count;
  int32_t quantization_axis;
  int32_t quantization_block_size;

  // From the model's metadata, if any: input = (pixel - mean) / deviation, for
  // pixels in 0..255, with one pair or one for each channel.
  const float* mean;
  size_t mean_count;
  const float* deviation;
  size_t deviation_count;
  // From the model's metadata, if any: the names of the classes that an output
  // scores, or whose numbers it holds.
  const char* const* labels;
  size_t label_count;
} weebill_tensor_info;

// A signature: one function that the model offers. The library owns it.
typedef struct weebill_entry_point {
  size_t struct_size;
  const void* internal;
  const char* name;
  size_t index;  // Among the model's.
  const weebill_tensor_info* const* inputs;
  size_t input_count;
  const weebill_tensor_info* const* outputs;
  size_t output_count;
} weebill_entry_point;

// ---- Custom operators -------------------------------------------------------

// A named setting of a node. A single number is a list of one.
typedef struct weebill_attribute {
  const char* name;
  const int64_t* ints;
  size_t int_count;
  const float* floats;
  size_t float_count;
  const char* text;  // Never null, and followed by a zero.
  size_t text_bytes;
} weebill_attribute;

// real = scale * (stored - zero_point). The scale is 0 for a tensor that does
// not have exactly one.
typedef struct weebill_tensor_scale {
  float scale;
  int32_t zero_point;
} weebill_tensor_scale;

// One use of a custom operator in a model. It is valid during the callback.
// All of it comes from the model's file, so check whatever you rely on.
typedef struct weebill_custom_call {
  size_t struct_size;
  const weebill_tensor* inputs;  // One that is left out has the shape [0].
  size_t input_count;
  size_t output_count;
  const weebill_tensor_scale* input_scales;
  const weebill_tensor_scale* output_scales;
  // A TFLite node's custom options, or TOSA's `implementation_attrs`.
  const void* options;
  size_t options_bytes;
  // An ONNX node's attributes, or the entries of TFLite options that are a
  // FlexBuffer map.
  const weebill_attribute* attributes;
  size_t attribute_count;
} weebill_custom_call;

typedef struct weebill_output_type {
  weebill_element_type type;
  weebill_shape shape;
} weebill_output_type;

typedef struct weebill_output_tensor {
  weebill_element_type type;
  weebill_shape shape;
  void* data;
  size_t bytes;
} weebill_output_tensor;

// Both functions may be called from any thread, and from several at once.
typedef struct weebill_custom_operator {
  size_t struct_size;
  // A TFLite custom code, or an ONNX or TOSA domain and name: "com.me.Swish".
  const char* name;
  // It must outlive the model and its executors.
  void* user_data;
  // Checks the inputs, and gives each output's type and shape. It is called at
  // load, where an extent that is not known yet is negative and an input's
  // `data` may be null, and before each run, with all of both. An output's
  // extent may be a copy of an input's, known or not. For any other that cannot
  // be told at load, give `WEEBILL_DYNAMIC`.
  weebill_status (*shape_rule)(void* user_data, const weebill_custom_call* call,
                               weebill_output_type* outputs);
  // Fills the outputs, which have the shapes that the rule gave.
  weebill_status (*run)(void* user_data, const weebill_custom_call* call,
                        const weebill_output_tensor* outputs);
} weebill_custom_operator;

WEEBILL_API void weebill_custom_operator_init(weebill_custom_operator* op,
                                              size_t struct_size);

// ---- Models -----------------------------------------------------------------

typedef struct weebill_named_shape {
  const char* name;
  weebill_shape shape;
} weebill_named_shape;

typedef struct weebill_named_tensor {
  const char* name;
  weebill_tensor tensor;
} weebill_named_tensor;

typedef struct weebill_named_layout {
  const char* name;
  weebill_image_layout layout;
} weebill_named_layout;

// A name is a signature name or a tensor name. It applies in each entry point
// that has it, and one that none has is an error.
typedef struct weebill_load_options {
  size_t struct_size;
  // If not null, the richest instruction set to use, such as "neon-dot".
  const char* isa;
  // Replaces inputs' shapes, in the file's own order of axes. A number pins a
  // dimension, and `WEEBILL_DYNAMIC` frees one.
  const weebill_named_shape* shapes;
  size_t shape_count;
  // Fixes inputs to constants, which are copied. They are then no inputs.
  const weebill_named_tensor* constants;
  size_t constant_count;
  // If there are any, the outputs. Any tensor may be one.
  const char* const* outputs;
  size_t output_count;
  // The layout in which the app passes or receives an image of rank 4.
  const weebill_named_layout* layouts;
  size_t layout_count;
  // Take or return float32 in place of each quantized input or output.
  bool float_inputs;
  bool float_outputs;
  // Lets float products multiply in fp16, on Arm CPUs that can.
  bool fp16_arithmetic;
  // How many threads may pack weights.
  int32_t threads;
  // If not null, a folder of the app's own. The model is kept there as a .wbm,
  // and from its second load starts as quickly as one.
  const char* cache_dir;
  const weebill_custom_operator* custom_operators;
  size_t custom_operator_count;

  // A model or an input past a limit is refused.
  size_t max_memory_bytes;  // Packed weights, and again an executor's buffers.
  size_t max_folded_bytes;  // Constants that are computed or expanded at load.
  int32_t max_nodes;
  int32_t max_nesting;  // Of If and While, and other calls of subgraphs.
} weebill_load_options;

WEEBILL_API void weebill_load_options_init(weebill_load_options* options,
                                           size_t struct_size);

// A loaded model. Immutable and safe to share between threads.
typedef struct weebill_model weebill_model;

// Each sets `*model`, to null if it fails.
// Maps the file, which must not change while the model is in use.
WEEBILL_API weebill_status
weebill_model_load(const char* path, const weebill_load_options* options,
                   weebill_model** model);
// Borrows the bytes, which must outlive the model and its executors.
WEEBILL_API weebill_status weebill_model_load_bytes(
    const void* data, size_t bytes, const weebill_load_options* options,
    weebill_model** model);
// Maps part of an open file, as in an APK. The descriptor may then be closed.
WEEBILL_API weebill_status weebill_model_load_descriptor(
    int descriptor, int64_t offset, int64_t length,
    const weebill_load_options* options, weebill_model** model);
// Its executors go on working. Null is allowed.
WEEBILL_API void weebill_model_free(weebill_model* model);

// There is at least one. Each is valid until the model and all its executors
// have been freed.
WEEBILL_API size_t weebill_model_entry_point_count(const weebill_model* model);
WEEBILL_API const weebill_entry_point* weebill_model_entry_point(
    const weebill_model* model, size_t index);

// Calls take indices. These give the index for a name, or `WEEBILL_NOT_FOUND`.
// An input or output goes by its signature name or its tensor name.
WEEBILL_API weebill_status weebill_model_find_entry_point(
    const weebill_model* model, const char* name, size_t* index);
WEEBILL_API weebill_status weebill_entry_point_find_input(
    const weebill_entry_point* entry_point, const char* name, size_t* index);
WEEBILL_API weebill_status weebill_entry_point_find_output(
    const weebill_entry_point* entry_point, const char* name, size_t* index);

// The profiles and extensions that a TOSA graph needs, such as "PRO-INT" and
// "EXT-INT16". A .wbm keeps them, and the other formats have none. Each is
// valid until the model and all its executors have been freed.
WEEBILL_API size_t weebill_model_requirement_count(const weebill_model* model);
WEEBILL_API const char* weebill_model_requirement(const weebill_model* model,
                                                  size_t index);

// The instruction set in use, such as "neon-dot".
WEEBILL_API const char* weebill_model_isa(const weebill_model* model);
// Whether it was asked for, and this CPU has it.
WEEBILL_API bool weebill_model_fp16_arithmetic(const weebill_model* model);
// Packed weights, and constants that are used where they lie.
WEEBILL_API size_t weebill_model_weight_bytes(const weebill_model* model);
// Why the model could not be kept in `cache_dir`. It has loaded all the same.
WEEBILL_API weebill_status
weebill_model_cache_status(const weebill_model* model);

typedef struct weebill_convert_options {
  size_t struct_size;
  // What these change about the model becomes part of the file. It runs on any
  // CPU, so `isa`, `fp16_arithmetic` and `cache_dir` must be left unset.
  const weebill_load_options* load;
  // Halves a float model's size. Its weights are then widened at load.
  bool float16_weights;
  uint8_t reserved[7];  // Zero.
} weebill_convert_options;

WEEBILL_API void weebill_convert_options_init(weebill_convert_options* options,
                                              size_t struct_size);

// Writes a model of any format as a .wbm file, which loads quickest.
WEEBILL_API weebill_status
weebill_convert(const char* source, const char* destination,
                const weebill_convert_options* options);

// ---- Executors --------------------------------------------------------------

// When a buffer grows and shrinks. Asked for n bytes at capacity c, it grows to
// max(n, c * growth_factor) if n is above c. If n is below c * shrink_threshold
// for `shrink_after` runs in a row, it shrinks to the largest of those
// requests.
typedef struct weebill_buffer_policy {
  size_t struct_size;
  double growth_factor;     // 1 to 4.
  double shrink_threshold;  // 0 (never) to 1.
  int32_t shrink_after;     // 1 or more.
  uint8_t reserved[4];      // Zero.
} weebill_buffer_policy;

// 1.25, 0.25 and 64, whatever the process-wide default is.
WEEBILL_API void weebill_buffer_policy_init(weebill_buffer_policy* policy,
                                            size_t struct_size);
// The policy of executors that are given none. It starts from
// WEEBILL_GROWTH_FACTOR, WEEBILL_SHRINK_THRESHOLD and WEEBILL_SHRINK_AFTER in
// the environment. The first fills a struct whose `struct_size` is set.
WEEBILL_API weebill_status
weebill_buffer_policy_default(weebill_buffer_policy* policy);
WEEBILL_API weebill_status
weebill_buffer_policy_set_default(const weebill_buffer_policy* policy);

// After each run, the output becomes the input, without a copy. The input
// starts from what it was set to, or from zeros.
typedef struct weebill_carry {
  const char* output;
  const char* input;
} weebill_carry;

typedef struct weebill_executor_options {
  size_t struct_size;
  // Counts the caller. From 1 to 256. Results do not depend on it.
  int32_t threads;
  // Promises that no successful run takes a lock, allocates or makes a system
  // call, the first included. It needs one thread, no timeout, `largest_shapes`
  // for dynamic inputs, and no shape that comes from data.
  bool realtime;
  // If null, the first. The options below speak of its tensors.
  const char* entry_point;
  // If null, the process-wide default.
  const weebill_buffer_policy* buffer_policy;
  const weebill_carry* carry;
  size_t carry_count;
  // If there are any, `weebill_executor_reserve` is called with these.
  const weebill_named_shape* largest_shapes;
  size_t largest_shape_count;
  // If not zero, a run that takes longer ends with `WEEBILL_TIMED_OUT`.
  int64_t timeout_nanoseconds;
} weebill_executor_options;

WEEBILL_API void weebill_executor_options_init(
    weebill_executor_options* options, size_t struct_size);

// Runs a model, and owns the memory and state for it. It keeps its model alive.
// One thread uses it at a time, and a second gets `WEEBILL_BUSY`; only `cancel`
// and `trim` may be called alongside. A call that fails leaves it usable, with
// the state that it had.
typedef struct weebill_executor weebill_executor;

// Sets `*executor`, to null if it fails.
WEEBILL_API weebill_status weebill_model_new_executor(
    const weebill_model* model, const weebill_executor_options* options,
    weebill_executor** executor);
// No other call on it may be in progress. Null is allowed.
WEEBILL_API void weebill_executor_free(weebill_executor* executor);

// The calls below then speak of this entry point. Each keeps its own inputs and
// outputs, and all share the variables.
WEEBILL_API weebill_status
weebill_executor_select_entry_point(weebill_executor* executor, size_t index);
WEEBILL_API const weebill_entry_point* weebill_executor_entry_point(
    const weebill_executor* executor);

// Binds the caller's memory, in any shape that the model admits, until it is
// replaced. Each run reads it anew, and none writes to it. It may be an output
// of this executor.
WEEBILL_API weebill_status weebill_executor_set_input(
    weebill_executor* executor, size_t input, const weebill_tensor* tensor);
// Has runs write an output to the caller's memory, which must be aligned to the
// element and overlap no input. Null goes back to the executor's own.
WEEBILL_API weebill_status weebill_executor_set_output(
    weebill_executor* executor, size_t output, void* data, size_t bytes);

WEEBILL_API weebill_status weebill_executor_run(weebill_executor* executor);

// The result of the last run, if it succeeded. Its data is valid until the next
// run ends.
WEEBILL_API weebill_status weebill_executor_output(
    const weebill_executor* executor, size_t output, weebill_tensor* tensor);

// Ends the run in progress, if any, with `WEEBILL_CANCELLED`. From any thread.
WEEBILL_API void weebill_executor_cancel(weebill_executor* executor);

// Zeroes the variables, reruns the model's initialisers, and returns carried
// inputs to their start.
WEEBILL_API weebill_status
weebill_executor_reset_state(weebill_executor* executor);
// The variables and carried inputs, for an executor of the same model and
// options. Give `*data` to `weebill_free` afterwards.
WEEBILL_API weebill_status weebill_executor_save_state(
    const weebill_executor* executor, void** data, size_t* bytes);
WEEBILL_API weebill_status weebill_executor_load_state(
    weebill_executor* executor, const void* data, size_t bytes);
WEEBILL_API void weebill_free(void* data);

// Checks the bound inputs' shapes and sizes the buffers for them, as far as
// that needs no data. A run does so by itself when a shape has changed.
WEEBILL_API weebill_status
weebill_executor_bind_shapes(weebill_executor* executor);
// Allocates for these input shapes now, and keeps the policy from shrinking
// below. Inputs with no dynamic dimension may be left out.
WEEBILL_API weebill_status
weebill_executor_reserve(weebill_executor* executor,
                         const weebill_named_shape* largest, size_t count);
// Frees all but state and the last outputs: now, or when the call in progress
// ends. From any thread. It does nothing to a realtime executor.
WEEBILL_API void weebill_executor_trim(weebill_executor* executor);
WEEBILL_API weebill_status weebill_executor_set_buffer_policy(
    weebill_executor* executor, const weebill_buffer_policy* policy);

// Bytes held, by purpose.
typedef struct weebill_memory_usage {
  size_t struct_size;
  size_t weight_bytes;  // The model's, shared by all its executors.
  size_t arena_bytes;   // Activations and scratch.
  size_t output_bytes;
  size_t state_bytes;  // Variables, carried inputs, and pictures.
  // Values that live across control flow, or a shape that comes from data.
  size_t crossing_bytes;
  // How often the arena has been reallocated. A first allocation is a growth.
  int64_t growths;
  int64_t shrinks;
} weebill_memory_usage;

WEEBILL_API void weebill_memory_usage_init(weebill_memory_usage* usage,
                                           size_t struct_size);
// Fills a struct whose `struct_size` is set.
WEEBILL_API weebill_status weebill_executor_memory_usage(
    const weebill_executor* executor, weebill_memory_usage* usage);

// ---- Pictures ---------------------------------------------------------------
//
// Coordinates are in pixels, with x to the right and y down. The first pixel
// covers (0, 0) to (1, 1). Those of a frame are as it is stored, before any
// rotation. Angles are in degrees, clockwise.

// Each sample is a byte, and names give their order in memory. Alpha is not
// read. Chroma has half the width and height, rounded up.
typedef int32_t weebill_pixel_format;
enum {
  WEEBILL_PIXEL_RGB = 0,
  WEEBILL_PIXEL_BGR = 1,
  WEEBILL_PIXEL_RGBA = 2,
  WEEBILL_PIXEL_BGRA = 3,
  WEEBILL_PIXEL_GREY = 4,
  WEEBILL_PIXEL_NV12 = 5,   // Y, and pairs of U and V: Apple's bi-planar ones.
  WEEBILL_PIXEL_NV21 = 6,   // Y, and pairs of V and U.
  WEEBILL_PIXEL_YUV420 = 7  // Y, U and V: I420, and Android's YUV_420_888.
};

// In full range Y runs from 0 to 255, and in video range from 16 to 235.
typedef int32_t weebill_yuv_encoding;
enum {
  WEEBILL_YUV_BT601_FULL = 0,  // JPEG, and Android's cameras.
  WEEBILL_YUV_BT601_VIDEO = 1,
  WEEBILL_YUV_BT709_FULL = 2,
  WEEBILL_YUV_BT709_VIDEO = 3
};

typedef struct weebill_plane {
  const void* data;
  // Nothing beyond these is read. The last row may end with its last pixel.
  size_t bytes;
  // In bytes, from one row or pixel to the next. 0 means that there is no gap.
  int32_t row_stride;
  int32_t pixel_stride;
} weebill_plane;

enum { WEEBILL_PICTURE_MAX_SIZE = 32768 };

// A frame in memory that someone else owns. It is read only during the call.
typedef struct weebill_picture {
  weebill_pixel_format format;
  weebill_yuv_encoding encoding;
  // From 1 to `WEEBILL_PICTURE_MAX_SIZE`.
  int32_t width;
  int32_t height;
  // A YUV frame that is one block may give the first plane alone. Its chroma
  // then follows the last row of Y, with the same row stride for NV12 and NV21
  // (rounded up to even), and half of it (rounded up) for three planes.
  weebill_plane planes[3];
} weebill_picture;

// A rectangle in a frame, turned about its centre. It may reach outside.
typedef struct weebill_region {
  float center_x;
  float center_y;
  float width;
  float height;
  float angle;  // The input's rows run in this direction.
} weebill_region;

// What to do when the region's proportions are not the input's.
typedef int32_t weebill_fit;
enum {
  WEEBILL_FIT_STRETCH = 0,
  WEEBILL_FIT_LETTERBOX = 1,  // All of it, centred between bars of `padding`.
  WEEBILL_FIT_CROP = 2        // As much of its middle as fills the input.
};

typedef int32_t weebill_channel_order;
enum { WEEBILL_CHANNELS_RGB = 0, WEEBILL_CHANNELS_BGR = 1 };

// value = (pixel - mean) / deviation, for pixels in 0..255, in the input's
// order of channels. A grey input uses the first of each.
typedef struct weebill_normalization {
  float mean[3];
  float deviation[3];
} weebill_normalization;

// Takes 0 to `black` and 255 to `white`.
WEEBILL_API weebill_normalization weebill_normalization_to_range(float black,
                                                                 float white);

// The steps happen in the order of these fields.
typedef struct weebill_picture_options {
  size_t struct_size;
  // If null, the whole frame.
  const weebill_region* region;
  // Turns it upright, by a multiple of 90: CameraX's `rotationDegrees`.
  int32_t rotation;
  // Exchanges left and right.
  bool mirror;
  // For an input whose size is dynamic. If both are 0 it takes the region's
  // size, and if one is, the region's proportions.
  int32_t width;
  int32_t height;
  weebill_fit fit;
  // Sampling is bilinear. This makes it average all the pixels that it shrinks,
  // so that fine detail does not alias. It is slower, and is meant for photos.
  bool antialias;
  // Red, green and blue of the bars, and of all that lies outside the frame.
  uint8_t padding[3];
  // Repeats the frame's edge outside it, in place of `padding`.
  bool repeat_edges;
  weebill_channel_order channel_order;
  // The result is then quantized by the input's scale and zero point. If null,
  // it comes from the model's metadata. With none there, pixels become -1..1 in
  // float32, 0..255 in uint8 and -128..127 in int8.
  const weebill_normalization* normalization;
} weebill_picture_options;

WEEBILL_API void weebill_picture_options_init(weebill_picture_options* options,
                                              size_t struct_size);

// Takes coordinates in the input back to the frame.
typedef struct weebill_picture_transform {
  // frame x = m[0] * x + m[1] * y + m[2], and
  // frame y = m[3] * x + m[4] * y + m[5].
  float matrix[6];
  // The input's size. Multiply by it first, if a model gives fractions.
  int32_t width;
  int32_t height;
} weebill_picture_transform;

typedef struct weebill_point {
  float x;
  float y;
} weebill_point;

typedef struct weebill_box {
  float left;
  float top;
  float right;
  float bottom;
} weebill_box;

WEEBILL_API weebill_point weebill_picture_transform_point_to_frame(
    const weebill_picture_transform* transform, weebill_point point);
// The smallest upright box that holds the four corners.
WEEBILL_API weebill_box weebill_picture_transform_box_to_frame(
    const weebill_picture_transform* transform, weebill_box box);

// Fills memory that the executor owns from a picture, and binds it to an image
// input. `transform` may be null.
WEEBILL_API weebill_status weebill_executor_set_picture(
    weebill_executor* executor, size_t input, const weebill_picture* picture,
    const weebill_picture_options* options,
    weebill_picture_transform* transform);

// The same for the caller's memory, which must be aligned to the element and
// overlap no plane. `input` is one that the library gave. From any thread.
WEEBILL_API weebill_status weebill_fill_picture(
    const weebill_tensor_info* input, const weebill_picture* picture,
    const weebill_picture_options* options, void* data, size_t bytes,
    weebill_picture_transform* transform);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif  // WEEBILL_WEEBILL_H_
