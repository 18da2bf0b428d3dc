// swift-tools-version: 5.9
import PackageDescription

#if os(Linux)
  // libweebill.so, wherever the linker is told to look.
  let engine = Target.systemLibrary(name: "CWeebill")
#else
  // scripts/build-xcframework makes it.
  let engine = Target.binaryTarget(name: "CWeebill", path: "CWeebill.xcframework")
#endif

let package = Package(
  name: "Weebill",
  platforms: [.iOS(.v15), .macOS(.v12)],
  products: [.library(name: "Weebill", targets: ["Weebill"])],
  targets: [
    engine,
    .target(name: "Weebill", dependencies: ["CWeebill"]),
    .testTarget(name: "WeebillTests", dependencies: ["Weebill"]),
  ]
)
