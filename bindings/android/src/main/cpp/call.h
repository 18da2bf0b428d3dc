#ifndef WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_CALL_H_
#define WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_CALL_H_

// This library uses nothing of the C++ runtime, so that an app holds only the
// copy inside libweebill.

#include <jni.h>

#include <cstddef>
#include <cstdint>

#include "weebill/weebill.h"

namespace weebill::jni {

// The Java classes that native code names. They are found once, at load.
enum class JavaClass { kNative, kEntryPoint, kTensorInfo, kString };
bool FindJavaClasses(JNIEnv* env);
jclass ClassOf(JavaClass name);

struct Memory {
  void* data = nullptr;
  size_t bytes = 0;
};

// One call from Java. JNI allows almost nothing while an exception is pending,
// so from then on each method does nothing, and returns zero or null. Callers
// need ask `ok` only before they use the C API.
class Call {
 public:
  explicit Call(JNIEnv* env) : env_(env) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  JNIEnv* env() const { return env_; }
  bool ok() const { return env_->ExceptionCheck() == JNI_FALSE; }

  // Throws the library's last error, unless `status` is none. Returns `ok()`.
  bool Check(weebill_status status);

  // Zeros that last until the call ends.
  template <typename T>
  T* Allocate(size_t count = 1) {
    return static_cast<T*>(AllocateZeros(count, sizeof(T)));
  }

  // From Java. Null gives null, or nothing.
  const char* Text(jobject string);
  Memory Buffer(jobject buffer);
  weebill_shape Shape(jobject extents);
  bool Floats(jobject array, float* values, int count);
  int32_t Ordinal(jobject constant);
  size_t Length(jobject array);

  // Calls `visit(index, element)` for each of an array's objects.
  template <typename Visit>
  void ForEach(jobject array, const Visit& visit) {
    InFrames(Length(array), [&](int i) { visit(i, Element(array, i)); });
  }

  // A map from names, with `convert(name, value)` for each entry.
  template <typename T, typename Convert>
  void Entries(jobject map, const T*& entries, size_t& count,
               const Convert& convert) {
    jobject items = Flatten(map);
    count = Length(items) / 2;
    T* converted = Allocate<T>(count);
    InFrames(count, [&](int i) {
      const char* name = Text(Element(items, 2 * i));
      converted[i] = convert(name, Element(items, 2 * i + 1));
    });
    entries = converted;
  }

  // To Java.
  jobject NewString(const char* text);
  jobject NewBytes(const void* data, size_t bytes);
  jobject NewInts(const int32_t* values, size_t count);
  jobject NewFloats(const float* values, size_t count);
  jobject NewExtents(const weebill_shape& shape);
  jobject NewObject(JavaClass type);

  // An array of `make(index)`.
  template <typename Make>
  jobject NewArray(JavaClass type, size_t count, const Make& make) {
    if (!ok()) return nullptr;
    jobjectArray array = env_->NewObjectArray(count, ClassOf(type), nullptr);
    InFrames(count, [&](int i) {
      jobject element = make(i);
      if (ok()) env_->SetObjectArrayElement(array, i, element);
    });
    return array;
  }

  // A static method of `Native`.
  jmethodID Helper(const char* name, const char* signature);

 private:
  // Java allows few local references, so each turn drops those that it made.
  template <typename Body>
  void InFrames(size_t count, const Body& body) {
    constexpr int kReferences = 32;
    for (int i = 0; i < count && ok(); ++i) {
      if (env_->PushLocalFrame(kReferences) != JNI_OK) return;
      body(i);
      env_->PopLocalFrame(nullptr);
    }
  }

  void* AllocateZeros(size_t count, size_t size);
  jobject Element(jobject array, int index);
  jobject Flatten(jobject map);

  struct alignas(max_align_t) Block {
    Block* next;
  };

  JNIEnv* env_;
  Block* blocks_ = nullptr;
};

// Reads and writes an object's fields by name.
class Fields {
 public:
  Fields(Call& call, jobject object) : call_(call), object_(object) {}

  bool Bool(const char* name) const;
  int32_t Int(const char* name) const;
  int64_t Long(const char* name) const;
  double Double(const char* name) const;
  jobject Object(const char* name, const char* signature) const;
  const char* Text(const char* name) const;
  Memory Buffer(const char* name) const;
  jobject Map(const char* name) const;
  int32_t Ordinal(const char* name, const char* signature) const;

  void SetBool(const char* name, bool value) const;
  void SetInt(const char* name, int32_t value) const;
  void SetLong(const char* name, int64_t value) const;
  void SetDouble(const char* name, double value) const;
  void SetObject(const char* name, const char* signature, jobject value) const;
  void SetText(const char* name, const char* text) const;
  void SetTexts(const char* name, const char* const* texts, size_t count) const;
  void SetFloats(const char* name, const float* values, size_t count) const;

 private:
  jfieldID Find(const char* name, const char* signature) const;

  Call& call_;
  jobject object_;
};

}  // namespace weebill::jni

#endif  // WEEBILL_BINDINGS_ANDROID_SRC_MAIN_CPP_CALL_H_
