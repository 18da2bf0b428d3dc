#include "call.h"

#include <cstdlib>
#include <cstring>

namespace weebill::jni {
namespace {

constexpr const char* kClassNames[] = {
    "org/weebill/Native", "org/weebill/EntryPoint", "org/weebill/TensorInfo",
    "java/lang/String"};
jclass classes[sizeof kClassNames / sizeof *kClassNames];

constexpr char kStringSignature[] = "Ljava/lang/String;";

jclass Native() { return ClassOf(JavaClass::kNative); }

}  // namespace

bool FindJavaClasses(JNIEnv* env) {
  jclass* next = classes;
  for (const char* name : kClassNames) {
    jclass found = env->FindClass(name);
    if (found == nullptr) return false;
    *next++ = static_cast<jclass>(env->NewGlobalRef(found));
  }
  return true;
}

jclass ClassOf(JavaClass name) { return classes[static_cast<int>(name)]; }

Call::~Call() {
  while (Block* block = blocks_) {
    blocks_ = block->next;
    std::free(block);
  }
}

bool Call::Check(weebill_status status) {
  if (status == WEEBILL_OK) return ok();
  jobject message = NewString(weebill_last_error());
  if (jmethodID fail = Helper("fail", "(ILjava/lang/String;)V")) {
    env_->CallStaticVoidMethod(Native(), fail, status, message);
  }
  return false;
}

jmethodID Call::Helper(const char* name, const char* signature) {
  return ok() ? env_->GetStaticMethodID(Native(), name, signature) : nullptr;
}

void* Call::AllocateZeros(size_t count, size_t size) {
  auto* block =
      static_cast<Block*>(std::calloc(1, sizeof(Block) + count * size));
  if (block == nullptr) {
    Check(weebill_fail(WEEBILL_RESOURCE_EXHAUSTED, "out of memory"));
    return nullptr;
  }
  block->next = blocks_;
  blocks_ = block;
  return block + 1;
}

const char* Call::Text(jobject string) {
  jmethodID encode = Helper("encode", "(Ljava/lang/String;)[B");
  if (string == nullptr || encode == nullptr) return nullptr;
  jobject bytes = env_->CallStaticObjectMethod(Native(), encode, string);
  const size_t length = Length(bytes);
  auto* text = Allocate<jbyte>(length + 1);
  if (!ok()) return nullptr;
  env_->GetByteArrayRegion(static_cast<jbyteArray>(bytes), 0, length, text);
  return reinterpret_cast<const char*>(text);
}

Memory Call::Buffer(jobject buffer) {
  if (!ok() || buffer == nullptr) return {};
  return {env_->GetDirectBufferAddress(buffer),
          static_cast<size_t>(env_->GetDirectBufferCapacity(buffer))};
}

// The library refuses a rank that is too high before it reads any extent.
weebill_shape Call::Shape(jobject extents) {
  weebill_shape shape = {.rank = static_cast<int32_t>(Length(extents))};
  if (shape.rank > 0 && shape.rank <= WEEBILL_MAX_RANK) {
    env_->GetLongArrayRegion(static_cast<jlongArray>(extents), 0, shape.rank,
                             reinterpret_cast<jlong*>(shape.extents));
  }
  return shape;
}

bool Call::Floats(jobject array, float* values, int count) {
  if (!ok() || array == nullptr) return false;
  env_->GetFloatArrayRegion(static_cast<jfloatArray>(array), 0, count, values);
  return ok();
}

int32_t Call::Ordinal(jobject constant) {
  jmethodID ordinal = Helper("ordinal", "(Ljava/lang/Enum;)I");
  return ordinal ? env_->CallStaticIntMethod(Native(), ordinal, constant) : 0;
}

size_t Call::Length(jobject array) {
  if (!ok() || array == nullptr) return 0;
  return env_->GetArrayLength(static_cast<jarray>(array));
}

jobject Call::Element(jobject array, int index) {
  if (!ok()) return nullptr;
  return env_->GetObjectArrayElement(static_cast<jobjectArray>(array), index);
}

jobject Call::Flatten(jobject map) {
  jmethodID flatten = Helper("flatten", "(Ljava/util/Map;)[Ljava/lang/Object;");
  return flatten ? env_->CallStaticObjectMethod(Native(), flatten, map)
                 : nullptr;
}

jobject Call::NewString(const char* text) {
  jobject bytes = NewBytes(text, std::strlen(text));
  jmethodID decode = Helper("decode", "([B)Ljava/lang/String;");
  return decode ? env_->CallStaticObjectMethod(Native(), decode, bytes)
                : nullptr;
}

jobject Call::NewBytes(const void* data, size_t bytes) {
  if (bytes > INT32_MAX) {
    Check(weebill_fail(WEEBILL_RESOURCE_EXHAUSTED,
                       "it is more than the 2 GiB that a Java array holds"));
  }
  jbyteArray array = ok() ? env_->NewByteArray(bytes) : nullptr;
  if (array != nullptr && bytes > 0) {
    env_->SetByteArrayRegion(array, 0, bytes, static_cast<const jbyte*>(data));
  }
  return array;
}

jobject Call::NewInts(const int32_t* values, size_t count) {
  jintArray array = ok() ? env_->NewIntArray(count) : nullptr;
  if (array != nullptr && count > 0) {
    env_->SetIntArrayRegion(array, 0, count, values);
  }
  return array;
}

jobject Call::NewFloats(const float* values, size_t count) {
  jfloatArray array = ok() ? env_->NewFloatArray(count) : nullptr;
  if (array != nullptr && count > 0) {
    env_->SetFloatArrayRegion(array, 0, count, values);
  }
  return array;
}

jobject Call::NewExtents(const weebill_shape& shape) {
  jlongArray array = ok() ? env_->NewLongArray(shape.rank) : nullptr;
  if (array != nullptr) {
    env_->SetLongArrayRegion(array, 0, shape.rank,
                             reinterpret_cast<const jlong*>(shape.extents));
  }
  return array;
}

jobject Call::NewObject(JavaClass type) {
  jmethodID make =
      ok() ? env_->GetMethodID(ClassOf(type), "<init>", "()V") : nullptr;
  return make ? env_->NewObject(ClassOf(type), make) : nullptr;
}

jfieldID Fields::Find(const char* name, const char* signature) const {
  if (!call_.ok()) return nullptr;
  jclass type = call_.env()->GetObjectClass(object_);
  jfieldID field = call_.env()->GetFieldID(type, name, signature);
  call_.env()->DeleteLocalRef(type);
  return field;
}

bool Fields::Bool(const char* name) const {
  jfieldID field = Find(name, "Z");
  return field && call_.env()->GetBooleanField(object_, field) != JNI_FALSE;
}

int32_t Fields::Int(const char* name) const {
  jfieldID field = Find(name, "I");
  return field ? call_.env()->GetIntField(object_, field) : 0;
}

int64_t Fields::Long(const char* name) const {
  jfieldID field = Find(name, "J");
  return field ? call_.env()->GetLongField(object_, field) : 0;
}

double Fields::Double(const char* name) const {
  jfieldID field = Find(name, "D");
  return field ? call_.env()->GetDoubleField(object_, field) : 0;
}

jobject Fields::Object(const char* name, const char* signature) const {
  jfieldID field = Find(name, signature);
  return field ? call_.env()->GetObjectField(object_, field) : nullptr;
}

const char* Fields::Text(const char* name) const {
  return call_.Text(Object(name, kStringSignature));
}

Memory Fields::Buffer(const char* name) const {
  return call_.Buffer(Object(name, "Ljava/nio/ByteBuffer;"));
}

jobject Fields::Map(const char* name) const {
  return Object(name, "Ljava/util/Map;");
}

int32_t Fields::Ordinal(const char* name, const char* signature) const {
  return call_.Ordinal(Object(name, signature));
}

void Fields::SetBool(const char* name, bool value) const {
  if (jfieldID field = Find(name, "Z")) {
    call_.env()->SetBooleanField(object_, field, value);
  }
}

void Fields::SetInt(const char* name, int32_t value) const {
  if (jfieldID field = Find(name, "I")) {
    call_.env()->SetIntField(object_, field, value);
  }
}

void Fields::SetLong(const char* name, int64_t value) const {
  if (jfieldID field = Find(name, "J")) {
    call_.env()->SetLongField(object_, field, value);
  }
}

void Fields::SetDouble(const char* name, double value) const {
  if (jfieldID field = Find(name, "D")) {
    call_.env()->SetDoubleField(object_, field, value);
  }
}

void Fields::SetObject(const char* name, const char* signature,
                       jobject value) const {
  if (jfieldID field = Find(name, signature)) {
    call_.env()->SetObjectField(object_, field, value);
  }
}

void Fields::SetText(const char* name, const char* text) const {
  SetObject(name, kStringSignature, call_.NewString(text));
}

void Fields::SetTexts(const char* name, const char* const* texts,
                      size_t count) const {
  SetObject(name, "[Ljava/lang/String;",
            call_.NewArray(JavaClass::kString, count,
                           [&](int i) { return call_.NewString(texts[i]); }));
}

void Fields::SetFloats(const char* name, const float* values,
                       size_t count) const {
  SetObject(name, "[F", call_.NewFloats(values, count));
}

}  // namespace weebill::jni
