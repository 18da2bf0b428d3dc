// `gradle :example:installDebug` puts it on a connected phone.
plugins {
    id("com.android.application")
    id("org.jetbrains.kotlin.android")
}

android {
    namespace = "org.weebill.example"
    compileSdk = 35

    defaultConfig {
        minSdk = 24
        targetSdk = 35
    }
    sourceSets["main"].assets.srcDir("../../../models")
    // A model that is stored as it is can be mapped from the APK.
    androidResources { noCompress += listOf("tflite", "onnx", "wbm") }
    compileOptions {
        sourceCompatibility = JavaVersion.VERSION_17
        targetCompatibility = JavaVersion.VERSION_17
    }
}

kotlin { compilerOptions { jvmTarget = org.jetbrains.kotlin.gradle.dsl.JvmTarget.JVM_17 } }

dependencies {
    implementation(project(":"))
    implementation("androidx.activity:activity:1.9.3")
    implementation("androidx.camera:camera-camera2:1.4.2")
    implementation("androidx.camera:camera-view:1.4.2")
}
