// What Vite adds to a module that it serves. Anywhere else it is absent.
declare global {
  interface ImportMeta {
    env?: { DEV: boolean; BASE_URL: string };
  }
}

export {};
