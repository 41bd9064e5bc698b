import npcc from "@npcc/runtime/vite"
import { defineConfig } from "vite"

export default defineConfig({ plugins: [npcc()] })
