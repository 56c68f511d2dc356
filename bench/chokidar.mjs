// Prints each file with one of the given extensions that chokidar sees change under the current folder.
import { watch } from 'chokidar';

const extensions = process.argv.slice(2);
const unwanted = (path, stats) =>
  /(^|\/)(\.git|\.hypervigilant)$/.test(path) || (stats?.isFile() && !extensions.some((e) => path.endsWith(`.${e}`)));

watch('.', { usePolling: true, interval: 1000, ignoreInitial: true, ignored: unwanted })
  .on('add', (path) => console.log(path))
  .on('change', (path) => console.log(path));
