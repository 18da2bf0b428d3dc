// Passes the stand-in's pixel buffers to the package, and to the manual's code.

import CoreVideo
import Weebill

let samples = [UInt8](try Data(contentsOf: URL(fileURLWithPath: "frame.nv12")))
let rows = stride(from: 0, to: samples.count, by: 160).map { Array(samples[$0..<$0 + 160]) }
let full = kCVPixelFormatType_420YpCbCr8BiPlanarFullRange
let video = kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange
let frame = CVPixelBuffer(full, width: 160, planes: [Array(rows[..<112]), Array(rows[112...])])
let classifier = try Classifier(model: URL(fileURLWithPath: "fashion_int8.tflite"))
print("class", try classifier.classify(frame, rotation: 90))
try more(Model.load("fashion_f32.tflite"))

let executor = try Model.load("picture.tflite").newExecutor()
let yuv: [[[UInt8]]] = [[[0, 0], [100, 100]], [[128, 178]]]
let bt709 = kCVImageBufferYCbCrMatrix_ITU_R_709_2
for buffer in [
  CVPixelBuffer(full, width: 2, planes: yuv),
  CVPixelBuffer(video, width: 2, planes: yuv),
  CVPixelBuffer(full, width: 2, planes: yuv, matrix: bt709),
  CVPixelBuffer(video, width: 2, planes: yuv, matrix: bt709),
  CVPixelBuffer(kCVPixelFormatType_32BGRA, width: 1, planes: [[[0, 0, 0, 0], [30, 20, 10, 0]]]),
  CVPixelBuffer(kCVPixelFormatType_OneComponent8, width: 1, planes: [[[0], [7]]]),
  CVPixelBuffer(0x20, width: 1, planes: [[[0]]]),
] {
  do {
    let options = PictureOptions(normalization: Normalization(mean: 0, deviation: 1))
    try executor.setPicture(0, buffer, options: options)
    try executor.run()
    print(Array(try executor.output(0).array(of: Float.self).suffix(3)))
  } catch {
    print(error)
  }
  precondition(buffer.locks == 0)
}
