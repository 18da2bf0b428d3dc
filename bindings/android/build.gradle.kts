// `gradle :assembleRelease` makes build/outputs/aar/weebill-release.aar.
plugins {
    id("com.android.library") version "8.13.0"
    id("org.jetbrains.kotlin.android") version "2.2.20" apply false
}

android {
    namespace = "org.weebill"
    compileSdk = 35
    ndkVersion = "28.2.13676358"

    defaultConfig {
        minSdk = 24
        consumerProguardFiles("consumer-rules.pro")
        ndk { abiFilters += listOf("arm64-v8a", "x86_64") }
        externalNativeBuild {
            cmake {
                targets("weebill_shared", "weebill_jni")
                arguments(
                    // In an app's debug build too, which would otherwise be far slower.
                    "-DCMAKE_BUILD_TYPE=MinSizeRel",
                    "-DCMAKE_UNITY_BUILD=ON",
                    "-DANDROID_STL=c++_static",
                    "-DWEEBILL_BUILD_JNI=ON",
                    "-DWEEBILL_BUNDLE_DEPENDENCIES=ON",
                    "-DWEEBILL_BUILD_RUNNER=OFF",
                    "-DWEEBILL_BUILD_EXAMPLES=OFF",
                    "-DWEEBILL_BUILD_TESTS=OFF",
                    "-DWEEBILL_BUILD_BENCHMARKS=OFF",
                    "-DWEEBILL_INSTALL=OFF",
                )
            }
        }
    }

    externalNativeBuild {
        cmake {
            path = file("../../CMakeLists.txt")
            version = "3.31.6"
        }
    }
}
