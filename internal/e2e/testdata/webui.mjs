// A user's visit to the Node edition's web UI. Arguments: Playwright's directory, Chromium, the page, and a recording for the microphone.
import { createRequire } from 'node:module'

const [playwright, executablePath, address, recording] = process.argv.slice(2)
const browser = await createRequire(import.meta.url)(playwright).chromium.launch({
  executablePath,
  args: [
    '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync',
    '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    '--use-fake-ui-for-media-stream', '--use-fake-device-for-media-stream', `--use-file-for-fake-audio-capture=${recording}%noloop`,
  ],
})
const page = await browser.newPage({ locale: 'en-US' })
page.setDefaultTimeout(60_000)
page.on('pageerror', error => {
  console.error(error)
  process.exitCode = 1
})
const delivered = Promise.withResolvers()
page.on('websocket', socket => {
  socket.on('framesent', ({ payload }) => console.log('sent', JSON.parse(payload).type))
  socket.on('framereceived', ({ payload }) => JSON.parse(payload).type === 'task.notification.delivered' && delivered.resolve())
})

const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor()
const hides = selector => page.locator(selector).waitFor({ state: 'detached' })
async function type(text) {
  await page.locator('textarea').fill(text)
  await page.keyboard.press('Enter')
  await shows('article.user', text)
}

try {
  await page.goto(address)
  await shows('a.backend', 'Scripted')
  await shows('.model-status', /qwen-audio-.*-realtime/)
  await shows('.model-status small', /text.*(voice|audio)/i)

  await type('What is the capital of France?')
  await shows('article.assistant', 'Paris is the capital.')

  await type('Clear the build folder')
  await shows('.agent-task', 'rm -r build')
  await page.locator('.permission-allow').click()
  await shows('article.companion', 'always')
  await hides('.agent-task')
  await delivered.promise // the page has played the announcement to its end

  await page.goto(`${address}&again`)
  await shows('article.companion', 'always')

  // A tool of the voice's asks for approval, and has no task.
  await type('When is high tide?')
  await shows('.agent-task', '/elsewhere')
  await page.locator('.permission-allow').click()
  await hides('.agent-task')

  await page.locator('button.voice').click()
  await shows('article.user', 'Can you hear me?')
} catch (error) {
  console.error(error, await page.locator('body').innerText())
  process.exitCode = 1
} finally {
  await browser.close()
}
