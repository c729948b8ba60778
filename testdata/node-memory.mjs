// Uses the Node edition's own stores: node node-memory.mjs PACKAGE_DIR DATA_DIR WRITES
import { join } from 'node:path'

const [packageDir, dataDir, writes] = process.argv.slice(2)
const load = name => import(join(packageDir, 'server/src/conversation', name))
const { MarkdownContextStore } = await load('markdown-context-store.mjs')
const { FrontendNotesStore } = await load('frontend-notes.mjs')

const owner = 'user_personal'
const onWarning = warning => { throw new Error(warning.message) }
const document = name => new MarkdownContextStore({ filePath: join(dataDir, name), scope: name, onWarning })
const notes = new FrontendNotesStore({ filePath: join(dataDir, 'frontend-notes.json'), onWarning })

for (let i = 0; i < Number(writes); i++) {
  document('MEMORY.md').edit(owner, { append: `- theirs ${i}` })
  notes.add(owner, { list: 'both', items: [`theirs ${i}`] })
  await new Promise(resolve => setTimeout(resolve, 15))
}
for (const name of ['USER.md', 'MEMORY.md']) console.log(document(name).read(owner))
for (const { list } of notes.lists(owner)) {
  for (const { text } of notes.show(owner, list).items) console.log(`${list}: ${text}`)
}
