'use strict';

module.exports = {
  ...require('./duration'),
  ...require('./parse'),
  ...require('./seal'),
  ...require('./serialize'),
  ...require('./sign'),
};
