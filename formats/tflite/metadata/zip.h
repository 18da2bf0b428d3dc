#ifndef WEEBILL_FORMATS_TFLITE_METADATA_ZIP_H_
#define WEEBILL_FORMATS_TFLITE_METADATA_ZIP_H_

#include <string_view>

namespace weebill::formats::tflite {

// A member of the zip archive that ends `bytes`. Empty if there is none, or if
// it is compressed, which TFLite's metadata does not allow.
std::string_view FindInZip(std::string_view bytes, std::string_view name);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_METADATA_ZIP_H_
