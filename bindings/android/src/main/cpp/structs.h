#ifndef WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_STRUCTS_H_
#define WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_STRUCTS_H_

// Between Java's objects and the C API's structs. What a struct points to lasts
// as long as the call.

#include <jni.h>

#include "call.h"
#include "weebill/weebill.h"

namespace weebill::jni {

weebill_tensor ReadTensor(Call& call, jobject tensor);
void ReadShapes(Call& call, jobject map, const weebill_named_shape*& shapes,
                size_t& count);
weebill_buffer_policy ReadBufferPolicy(Call& call, jobject policy);
weebill_load_options ReadLoadOptions(Call& call, jobject options);
weebill_executor_options ReadExecutorOptions(Call& call, jobject options);
weebill_picture ReadPicture(Call& call, jobject picture);
weebill_picture_options ReadPictureOptions(Call& call, jobject options);

// It copies the elements.
jobject NewTensor(Call& call, const weebill_tensor& tensor);
void WriteModel(Call& call, const weebill_model* model, jobject result);

}  // namespace weebill::jni

#endif  // WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_STRUCTS_H_
