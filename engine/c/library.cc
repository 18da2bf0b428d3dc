// The functions that belong to no handle.

#include <cstdlib>
#include <string>

#include "engine/c/arguments.h"
#include "weebill/log.h"

namespace weebill::engine::c {
namespace {

static_assert(WEEBILL_LOG_WARNING == static_cast<int>(LogLevel::kWarning));

bool IsElementType(weebill_element_type type) {
  return type >= WEEBILL_FLOAT32 && type <= WEEBILL_COMPLEX64;
}

}  // namespace

extern "C" {

WEEBILL_API const char* weebill_version() { return Version(); }

WEEBILL_API void weebill_free(void* data) { std::free(data); }

WEEBILL_API void weebill_set_log_callback(weebill_log_callback callback,
                                          void* user_data) {
  Call([&] {
    if (callback == nullptr) return SetLogCallback(nullptr);
    SetLogCallback([=](LogLevel level, const std::string& message) {
      callback(user_data, static_cast<weebill_log_level>(level),
               message.c_str());
    });
  });
}

WEEBILL_API const char* weebill_element_type_name(weebill_element_type type) {
  return IsElementType(type) ? ElementTypeName(static_cast<ElementType>(type))
                             : "unknown";
}

WEEBILL_API size_t weebill_element_size(weebill_element_type type) {
  return IsElementType(type) ? ElementSize(static_cast<ElementType>(type)) : 0;
}

WEEBILL_API int64_t weebill_shape_element_count(const weebill_shape* shape) {
  int64_t count = 0;
  Call([&] { count = FromC(*Required(shape, "shape")).element_count(); });
  return count;
}

}  // extern "C"
}  // namespace weebill::engine::c
